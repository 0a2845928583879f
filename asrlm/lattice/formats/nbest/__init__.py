"""N-best lists in the layouts of several toolkits."""
