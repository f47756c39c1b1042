"""Runs derived from TPC-H and TPC-DS, with runtime filters off and on. bench/tpc starts them."""
