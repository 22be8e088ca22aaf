"""The only importers of LiteLLM and onnxruntime."""
