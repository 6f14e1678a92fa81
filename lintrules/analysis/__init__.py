"""Decides what to walk, and collects what the rules find."""

from lintrules.analysis.checking import Analysis, analyse, traces

__all__ = ["Analysis", "analyse", "traces"]
