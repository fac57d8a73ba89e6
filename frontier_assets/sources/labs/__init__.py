"""What labs release on GitHub, Hugging Face and ModelScope."""
