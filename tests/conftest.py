import json
import os
import shutil

import pytest
from filelock import FileLock
from helpers import BASE_CONFIG, TINY_MODEL, Project, write_corpus

# Workers share the cores, and threads that spin while they wait would starve each other.
os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")
# No test may answer from, or leave its texts in, the user's own cache.
os.environ["WORDBREADTH_CACHE_MB"] = "0"
# The oracles call transformers directly, whose client overflows on a huge timeout.
os.environ["HF_HUB_ETAG_TIMEOUT"] = str(min(int(os.environ.get("HF_HUB_ETAG_TIMEOUT", "10")), 600))


@pytest.fixture(scope="session")
def tiny_encoder():
    from wordbreadth import Encoder

    return Encoder(TINY_MODEL, layer=2, device="cpu")


@pytest.fixture(scope="session")
def finished_project(tmp_path_factory, worker_id):
    """A project that has run to the end, built once for all workers. Tests must not change it."""
    shared = tmp_path_factory.getbasetemp()
    shared = shared if worker_id == "master" else shared.parent
    project = Project(shared / "finished")
    with FileLock(shared / "finished_project.lock"):
        if not (project.directory / "results" / "report.html").exists():
            write_corpus(project.directory / "texts")
            project.configure(BASE_CONFIG)
            project.run()
    return project


@pytest.fixture
def project(finished_project, tmp_path):
    """A copy of the finished project, in a directory with an awkward name."""
    return Project(shutil.copytree(finished_project.directory, tmp_path / "私の project (2)"))


@pytest.fixture(scope="session")
def japanese_model(tmp_path_factory):
    """A small BERT with the tokenizer class of the Tohoku models, which gives no offsets."""
    import torch
    from transformers import BertConfig, BertModel

    directory = tmp_path_factory.mktemp("japanese-bert")
    characters = "。、私はにをのがとたで見登っ行くあ山木秋油国業年月夏外塔町村氷恐罪川東京大学ガスabc123"
    tokens = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", "東京", *characters, *(f"##{c}" for c in characters)]
    (directory / "vocab.txt").write_text("\n".join(tokens), "utf-8")
    tokenizer_config = {
        "tokenizer_class": "BertJapaneseTokenizer",
        "word_tokenizer_type": "mecab",
        "mecab_kwargs": {"mecab_dic": "unidic_lite"},
    }
    (directory / "tokenizer_config.json").write_text(json.dumps(tokenizer_config))
    torch.manual_seed(0)
    shape = {"hidden_size": 32, "num_hidden_layers": 2, "num_attention_heads": 2, "intermediate_size": 64}
    BertModel(BertConfig(vocab_size=len(tokens), initializer_range=0.2, **shape)).save_pretrained(directory)
    return directory
