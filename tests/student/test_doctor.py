import json
import subprocess
import sys

from nnkit.runtime.notebooks.shipped import BUILT


def test_doctor_names_each_trouble(command, tmp_path, monkeypatch):
    assert "problem" not in command(tmp_path, "nnkit", "doctor")
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", tmp_path / "other"], check=True)
    bare = str(tmp_path / "other/bin/python")
    (kernel := tmp_path / "jupyter/kernels/python3").mkdir(parents=True)
    (kernel / "kernel.json").write_text(json.dumps({"argv": [bare], "display_name": "Old", "language": "python"}))
    monkeypatch.setenv("JUPYTER_PATH", str(tmp_path / "jupyter"))
    monkeypatch.delenv("PYTHONPATH", raising=False)
    (tmp_path / "lectures").mkdir()
    (tmp_path / "lectures/numpy.py").write_text("")
    said = command(tmp_path, "nnkit", "doctor", status=1)
    assert f"runs {bare}, which has no nnkit" in said and "numpy.py hides the real numpy" in said

    (stranger := next(tmp_path.glob("other/lib/*/site-packages")) / "nnkit-1.4.dist-info").mkdir()
    (stranger / "METADATA").write_text("Name: nnkit\nVersion: 1.4\n")
    said = subprocess.run([bare, "-P", BUILT / "nnkit/student/doctor.py"], capture_output=True, text=True).stdout
    assert "unrelated package" in said and "PyTorch is missing" in said and "no Jupyter kernel" in said
