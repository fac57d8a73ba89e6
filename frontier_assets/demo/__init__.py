"""A made-up world on loopback, played through the real pipeline. The tests use its server too."""
