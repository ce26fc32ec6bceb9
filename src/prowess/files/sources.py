from typing import Any

Source = Any
