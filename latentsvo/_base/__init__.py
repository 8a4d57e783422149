"""What all parts share: errors, words, arrays, progress, threads, kernels and the environment."""
