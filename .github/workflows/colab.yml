# Colab has older versions than ours, and changes them without notice. Several are our lower bounds.
name: colab's versions
on:
  push:
    branches: [main]
  schedule:
    - cron: "43 4 * * 1"
  workflow_dispatch:
permissions:
  contents: read
jobs:
  lessons:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
      - uses: actions/checkout@v4
        with:
          repository: googlecolab/backend-info
          path: .colab
      - uses: actions/setup-python@v5
        with:
          python-version: "3.13"
      - run: python -m tools.colab .colab/pip-freeze.txt
