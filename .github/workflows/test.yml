# This workflow has been checked by actionlint, but has never run.
name: test

on:
  push:
    branches: [main]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

jobs:
  suite:
    runs-on: ubuntu-latest
    timeout-minutes: 40
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - run: python start.py test --require-browser

  # What a student and an instructor do, from a fresh copy in a folder with a space and accents.
  tour:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, windows-latest, macos-latest]
        python: ["3.11", "3.13"]
        include:
          - python: "3.13"
            uv: true
    runs-on: ${{ matrix.os }}
    timeout-minutes: 40
    defaults:
      run:
        shell: bash
        working-directory: Zoë Ås
    env:
      PYTHON: ${{ matrix.os == 'windows-latest' && '.venv/Scripts/python.exe' || '.venv/bin/python' }}
    steps:
      - uses: actions/checkout@v5
        with:
          path: Zoë Ås
      - uses: actions/setup-python@v6
        with:
          python-version: ${{ matrix.python }}
      - if: matrix.uv
        run: python -m pip install uv
      - run: python start.py torch
      - name: The tour
        run: '"$PYTHON" -m tools.tour ../tour'
      - name: Every solution earns full marks
        run: python start.py check solutions
      - name: The tests that are meant for every system
        run: python start.py test tests/test_other_systems.py tests/runtime/running/test_without_fork.py tests/tools tests/exercises
