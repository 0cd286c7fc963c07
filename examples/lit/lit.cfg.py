"""Runs with whichever mlir-opt, mlir-translate, mlir-runner and FileCheck come first on the PATH."""

import os
import tempfile

import lit.formats

config.name = "terrace-example"
config.test_format = lit.formats.ShTest()
config.suffixes = [".mlir"]
config.test_exec_root = tempfile.mkdtemp()
config.environment["PATH"] = os.environ["PATH"]
