"""An Iceberg REST catalog with two personalities. Its modules import PyIceberg, which is slow."""
