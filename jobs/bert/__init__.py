"""BERT on Spark, for any product."""
