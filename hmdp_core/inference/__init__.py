"""Inference on a count matrix and a graph of contexts: one variational loop, and one sampler."""
