"""Decides what to walk, and collects what the rules find."""

from lintrules.analysis.checking import analyse, traces
from lintrules.analysis.concluding import Analysis

__all__ = ["Analysis", "analyse", "traces"]
