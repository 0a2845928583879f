"""Language models for speech recognition.

``__init__.pyi`` lists the public names. Each is imported on first use, so that a command with no
neural model never waits for PyTorch.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
