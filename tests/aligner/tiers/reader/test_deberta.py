import pytest

from pincite.tiers.reader.deberta import take_shortcuts


@pytest.mark.extras
@pytest.mark.parametrize("length", [2, 7, 40])  # the last has distances that share a bucket
def test_the_shortcuts_give_the_librarys_result(length):
    import torch
    import transformers

    torch.manual_seed(0)
    config = transformers.DebertaV2Config(
        vocab_size=50,
        hidden_size=24,
        intermediate_size=48,
        num_hidden_layers=2,
        num_attention_heads=3,
        initializer_range=0.3,
        relative_attention=True,
        position_buckets=16,
        max_position_embeddings=64,
        share_att_key=True,
        pos_att_type=["p2c", "c2p"],
    )
    model = transformers.DebertaV2ForSequenceClassification(config).eval()
    tokens = torch.randint(1, 50, (1, length))
    wanted = model(tokens).logits
    take_shortcuts(model)
    torch.testing.assert_close(model(tokens).logits, wanted, atol=1e-4, rtol=0)
