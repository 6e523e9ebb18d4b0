"""The bundled examples, and the pipeline that `pincite demo` runs them through."""
