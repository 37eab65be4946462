"""Any encoder that transformers can load, behind the packed batches of our own."""

from pathlib import Path

import torch
from torch import Tensor, nn

from ...conf.errors import SakiyomiError
from .encoder import Packed


class StockEncoder(nn.Module):
    focus: int | None = None

    def __init__(self, folder: Path) -> None:
        from transformers import AutoModel

        super().__init__()
        try:
            # Neither pickles nor the checkpoint's own code: loading a model must run nothing.
            model = AutoModel.from_pretrained(
                folder, dtype=torch.float32, use_safetensors=True, trust_remote_code=False
            )
        except (OSError, ValueError) as error:
            cause = str(error).partition("\n")[0]
            raise SakiyomiError(f"transformers cannot load the encoder in {folder}: {cause}") from None
        self.model = (model.get_encoder() if model.config.is_encoder_decoder else model).eval().requires_grad_(False)
        self.width: int = model.config.hidden_size
        # Some models keep their first two positions for padding.
        self.longest: int = getattr(model.config, "max_position_embeddings", 1 << 20) - 2

    def forward(self, batch: Packed) -> Tensor:
        return self.token_vectors(batch)[batch.places_to_read(self.focus)]

    def token_vectors(self, batch: Packed) -> Tensor:
        places = torch.arange(max(length for _, length in batch.runs), device=batch.ids.device)
        is_token = places < batch.offsets.diff()[:, None]
        padded = torch.zeros_like(is_token, dtype=torch.long).masked_scatter(is_token, batch.ids.long())
        hidden = self.model(input_ids=padded, attention_mask=is_token.long()).last_hidden_state
        return hidden[is_token]
