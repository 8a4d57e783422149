"""Parsed text as columns: what every corpus reader returns."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa


@dataclass(frozen=True)
class Tokens:
    """Sentences as integer columns, with one entry per token. Strings are held once per type, never per token."""

    types: pa.Table
    """Columns form, lemma, tag (universal), fine_tag and features, with ``_`` for none."""
    relation_names: list[str]
    type_ids: np.ndarray
    """Each token's row of `types`."""
    relations: np.ndarray
    """Each token's place in `relation_names`."""
    heads: np.ndarray
    """The token that each token depends on, or -1. They form trees that stay within a sentence."""
    sentence_ends: np.ndarray
    sentence_offsets: np.ndarray
    """The byte of the block at which each sentence starts, for error messages."""
