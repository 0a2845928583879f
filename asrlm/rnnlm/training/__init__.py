"""Training an RNNLM, on processors or GPUs, in one process or several."""
