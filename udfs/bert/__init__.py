"""A BERT-family sentence scorer that needs no JVM."""
