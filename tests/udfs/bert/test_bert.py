import random

import numpy as np
import pyarrow as pa
import pytest
import torch
import transformers
from tokenizers import Tokenizer, models, pre_tokenizers, processors

from sakiyomi import SakiyomiError
from sakiyomi.udfs.arrays import pack
from sakiyomi.udfs.bert.checkpoint import adapted, load_encoder, worker_scorer
from sakiyomi.udfs.bert.encoder import Encoder, Packed
from sakiyomi.udfs.bert.pieces import Pieces
from sakiyomi.udfs.bert.scorer import Scorer
from sakiyomi.udfs.bert.training import Schedule, fine_tune
from sakiyomi.udfs.ragged import Ragged, offsets_of

CPU = torch.device("cpu")
WORDS = ["[UNK]", "[PAD]", "[CLS]", "[SEP]", "[MASK]", ",", ".", "##s", *(f"w{n}" for n in range(50))]
MASK = WORDS.index("[MASK]")
DEBERTA_V3 = {
    "relative_attention": True,
    "share_att_key": True,
    "norm_rel_ebd": "layer_norm",
    "position_biased_input": False,
    "position_buckets": 256,
    "pos_att_type": ["p2c", "c2p"],
}
needs_gpu = pytest.mark.skipif(not torch.cuda.is_available(), reason="no GPU")


def tokenizer():
    made = Tokenizer(models.WordPiece({word: n for n, word in enumerate(WORDS)}, unk_token="[UNK]"))
    made.pre_tokenizer = pre_tokenizers.BertPreTokenizer()
    made.post_processor = processors.BertProcessing(("[SEP]", 3), ("[CLS]", 2))
    made.add_special_tokens(["[MASK]"])
    return made


def sentences(count):
    rng = random.Random(1)
    spellings = [f"w{n}{end}" for n in range(55) for end in ("", "s", ",", ".")] + ["<ENT>", "<ENT>,"]
    return [" ".join(rng.choices(spellings, k=rng.randrange(40))) for _ in range(count)]


def reference(kind="bert", real_shape=False, **options):
    torch.manual_seed(0)
    small = {"hidden_size": 32, "num_hidden_layers": 2, "num_attention_heads": 4, "intermediate_size": 64}
    shape = {} if real_shape else {**small, "initializer_range": 0.2}
    config = transformers.AutoConfig.for_model(kind, vocab_size=len(WORDS), pad_token_id=1, **shape, **options)
    return transformers.AutoModel.from_config(config).eval()


def scorer(model, device=CPU, dtype=torch.float32, batch_tokens=None, focus=None):
    encoder = Encoder.from_checkpoint(model.config.to_dict(), model.state_dict())
    encoder.focus = focus
    return Scorer(encoder, encoder.width, Pieces(tokenizer(), 128), device, dtype, batch_tokens)


def one_at_a_time(model, texts, focus=None):
    ids = [tokenizer().encode(text.replace("<ENT>", "[MASK]")).ids for text in texts]
    with torch.no_grad():
        states = [model(torch.tensor([row], device=model.device)).last_hidden_state[0] for row in ids]
    vectors = [state[row.index(focus) if focus in row else 0] for state, row in zip(states, ids, strict=True)]
    return torch.stack(vectors).cpu().numpy()


@pytest.mark.parametrize("kind", ["bert", "roberta"])
@pytest.mark.parametrize("batch_tokens", [1, 200, 5000])
@pytest.mark.parametrize("focus", [None, MASK])
def test_vectors_equal_transformers_however_they_are_batched(kind, batch_tokens, focus):
    model, texts = reference(kind), sentences(60)
    found = scorer(model, batch_tokens=batch_tokens, focus=focus).score(pa.array(texts))
    np.testing.assert_allclose(found, one_at_a_time(model, texts, focus), atol=1e-4)


def saved(model, folder, shard_size="1GB"):
    model.save_pretrained(folder, max_shard_size=shard_size)
    tokenizer().save(str(folder / "tokenizer.json"))
    return folder


@pytest.mark.parametrize(
    ("kind", "options", "is_ours"),
    [
        ("bert", {}, True),
        ("roberta", {}, True),
        ("deberta-v2", DEBERTA_V3, True),
        ("deberta-v2", {**DEBERTA_V3, "position_buckets": 16}, False),
        ("bert", {"hidden_act": "relu"}, False),
        ("bert", {"hidden_act": "gelu_new"}, False),
        ("roberta", {"is_decoder": True}, False),
        ("distilbert", {"hidden_dim": 64}, False),
        ("albert", {}, False),
    ],
)
@pytest.mark.parametrize("shard_size", ["1GB", "20KB"])
def test_any_saved_encoder_gives_transformers_vectors(tmp_path, kind, options, is_ours, shard_size):
    model, texts = reference(kind, **options), sentences(20)
    encoder, pieces = load_encoder(saved(model, tmp_path, shard_size))
    encoder.focus = MASK
    found = Scorer(encoder, encoder.width, pieces, CPU, torch.float32, 200).score(pa.array(texts))
    np.testing.assert_allclose(found, one_at_a_time(model, texts, MASK), atol=1e-4)
    assert isinstance(encoder, Encoder) == is_ours


def test_an_adapter_on_transformers_own_model_learns_and_fits_no_other(tmp_path):
    folder = saved(reference("distilbert", hidden_dim=64), tmp_path / "trained on")
    texts = [f"w{n} <ENT> w{50 - 1 - n % 2}" for n in range(48)]
    targets = np.eye(2, dtype=bool)[np.arange(48) % 2]
    adapter = fine_tune(*load_encoder(folder), texts, targets, np.ones_like(targets), Schedule(100, 0), lambda _: None)
    encoder, pieces = load_encoder(folder)
    logits = Scorer(adapted(encoder, adapter), 2, pieces, CPU, torch.float32).score(pa.array(texts))
    assert (logits.argmax(1) == targets.argmax(1)).mean() > 0.9
    other, _ = load_encoder(saved(reference(), tmp_path / "other"))
    with pytest.raises(SakiyomiError, match="this is another"):
        adapted(other, adapter | {"encoder": "made-up"})


def test_an_adapter_from_transformers_own_deberta_still_opens(tmp_path):
    folder = saved(reference("deberta-v2", **DEBERTA_V3), tmp_path)
    texts, targets = ["w1 <ENT>", "w2 <ENT> w3"], np.eye(2, dtype=bool)
    lesson = texts, targets, np.ones_like(targets), Schedule(100, 0, learning_rate=5e-3), lambda _: None
    adapter = fine_tune(*load_encoder(folder, is_stock=True), *lesson)
    assert worker_scorer(folder, pack(adapter), "cpu", 1).score(pa.array(texts)).argmax(1).tolist() == [0, 1]


def test_a_long_sentence_keeps_its_entity():
    pieces = Pieces(tokenizer(), 16)
    encoded = pieces.encode(pa.array(["w1 " * before + "<ENT> " + "w2 " * (300 - before) for before in range(301)]))
    assert set(encoded.lengths) == {16}
    assert all(pieces.entity_id in encoded[row] for row in range(301))


def test_null_empty_and_single_chunks_keep_their_rows():
    chunks = [pa.array(texts, pa.string()) for texts in ([None, "", "w1"], [], ["w2"])]
    assert [len(scores) for scores in scorer(reference()).stream(chunks)] == [3, 0, 1]


def test_out_of_memory_halves_the_batch():
    texts = pa.array(sentences(60))
    tight = scorer(reference())

    def refuse_large(_module, inputs):
        if len(inputs[0].ids) > 300:
            torch.empty(1 << 60, dtype=torch.uint8)

    tight.model.register_forward_pre_hook(refuse_large)
    np.testing.assert_allclose(tight.score(texts), scorer(reference()).score(texts), atol=1e-4)
    assert 100 < tight.batch_tokens <= 400


@pytest.mark.gpu
@needs_gpu
@pytest.mark.parametrize(("batch_tokens", "triton"), [(300, True), (None, True), (None, False)])
def test_half_precision_on_a_gpu_is_close_to_transformers(batch_tokens, triton, monkeypatch):
    if not triton:
        monkeypatch.setattr("sakiyomi.udfs.bert.encoder._kernels", lambda *_: None)
    model, texts = reference(real_shape=True), sentences(100)
    found = scorer(model, torch.device("cuda"), None, batch_tokens, MASK).score(pa.array(texts))
    np.testing.assert_allclose(found, one_at_a_time(model.cuda(), texts, MASK), atol=0.03)


@pytest.mark.gpu
@needs_gpu
def test_deberta_in_half_precision_on_a_gpu_is_close_to_transformers():
    model, texts = reference("deberta-v2", real_shape=True, num_hidden_layers=4, **DEBERTA_V3), sentences(100)
    found = scorer(model, torch.device("cuda"), None).score(pa.array(texts))
    np.testing.assert_allclose(found, one_at_a_time(model.cuda(), texts), atol=0.03)


@pytest.mark.gpu
@needs_gpu
def test_a_full_gpu_halves_the_batch():
    texts = pa.array(sentences(4000))
    tight = scorer(reference(real_shape=True), torch.device("cuda"), None)
    expected = tight.score(texts)
    torch.cuda.empty_cache()
    allowed = torch.cuda.memory_reserved() + (200 << 20)
    torch.cuda.set_per_process_memory_fraction(allowed / torch.cuda.mem_get_info()[1])
    try:
        found = tight.score(texts)
    finally:
        torch.cuda.set_per_process_memory_fraction(1.0)
    assert tight.batch_tokens < 40_000
    np.testing.assert_allclose(found, expected, atol=0.03)


@pytest.mark.gpu
@needs_gpu
def test_the_attention_kernel_equals_torch_at_every_length():
    from sakiyomi.udfs.bert import kernels

    offsets = offsets_of(np.arange(1, 131))
    batch = Packed(Ragged(np.zeros(offsets[-1], np.int32), offsets), torch.device("cuda"))
    torch.manual_seed(0)
    qkv = 2 * torch.randn(offsets[-1], 3, 12, 64, device="cuda").half()
    torch.testing.assert_close(
        kernels.attention(qkv, batch.offsets).float(), batch.attend(qkv.float()), atol=0.01, rtol=0
    )
