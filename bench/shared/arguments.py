"""The argument parser of every benchmark."""

import argparse


def parser(description: str) -> argparse.ArgumentParser:
    """A parser whose help shows `description` with its line breaks."""
    return argparse.ArgumentParser(description=description, formatter_class=argparse.RawDescriptionHelpFormatter)
