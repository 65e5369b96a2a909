// REQUIRES: gpu
// RUN: grep -q module %S/expected.txt
