# For `conda env create` and `--sdm conda`. The versions are those of requirements.txt.
name: wordbreadth
channels:
  - conda-forge
dependencies:
  - python=3.11
  - pip
  - pip:
      - charset-normalizer==3.5.3
      - filelock==4.7.0
      - fugashi==1.5.2
      - huggingface-hub==2.9.0
      - jinja2==3.1.6
      - matplotlib==3.11.2
      - matplotlib-fontja==1.1.0
      - nltk==3.10.4
      - numpy==2.4.6
      - pandas==3.1.2
      - platformdirs==4.16.0
      - py-rattler==0.30.0
      - pyarrow==27.0.0
      - pydantic==2.14.4
      - pyyaml==6.0.5
      - regex==2026.12.32
      - scipy==1.17.1
      - sentencex==1.0.32
      - simplemma==2.0.0
      - snakemake==9.27.2
      - tokenizers==0.23.3
      - torch==2.13.0
      - transformers==5.27.1
      - unidic-lite==1.0.8
