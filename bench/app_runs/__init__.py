"""Runs of an application's queries, with runtime filters off and on. bench/app starts them."""
