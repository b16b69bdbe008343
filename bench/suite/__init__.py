# SPDX-License-Identifier: MIT
"""Runs tidepool's benchmark binaries, and saves and presents their results."""
