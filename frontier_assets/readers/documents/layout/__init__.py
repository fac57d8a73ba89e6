"""Paragraphs and tables from text that has only positions, as in PDF, OFD and scans."""
