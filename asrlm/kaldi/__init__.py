"""Kaldi's and OpenFst's encodings."""
