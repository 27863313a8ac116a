# From this folder: conda env create -f environment.yml, then conda activate nnkit, then nnkit start.
# For chapter 10, add PyTorch: conda install -c conda-forge "pytorch>=2.10"
name: nnkit
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python>=3.11
  - click>=8.1.7
  - ipykernel>=6.29
  - ipython>=8.20
  - ipywidgets>=8.1
  - jupyter_client>=8.6
  - jupyter_server>=2.4
  - jupyterlab>=4.2
  - matplotlib-base>=3.9
  - nbconvert-core>=7.16
  - nbformat>=5.10
  - nbgrader>=0.9.5,<0.10
  - numpy>=2.0
  - pillow>=10.0
  - tqdm>=4.66
  - traitlets>=5.14
  - pip
  - pip:  # nnkit itself, and the few small packages that grading adds
      - .
