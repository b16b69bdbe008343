# SPDX-License-Identifier: MIT
"""The tuner's benchmark."""
