"""LSTM language models: the network, its training, its files and fast inference."""
