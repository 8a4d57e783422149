"""The numerics: KL-NMF, the core of verb slices, the Tucker form, and regression."""
