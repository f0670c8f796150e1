"""What lies behind ``predict_words``, ``predict_context`` and ``search`` (chapter 19)."""
