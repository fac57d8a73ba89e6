"""Reads regulators' boards, their notices and the files attached to them."""
