"""Everything on disk: paths, atomic writes, file formats, digests, locks and the cache directory."""
