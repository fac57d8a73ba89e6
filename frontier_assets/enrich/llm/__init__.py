"""The optional language model: what it is asked, what that costs, and its stored answers."""
