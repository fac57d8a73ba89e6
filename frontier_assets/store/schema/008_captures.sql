CREATE INDEX items_captured ON items (first_seen) WHERE kind = 'capture';
