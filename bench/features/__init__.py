"""The parts of bench/all_features.py."""
