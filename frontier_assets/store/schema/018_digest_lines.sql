ALTER TABLE digests ADD COLUMN lines INTEGER; -- How many lines of news it had. NULL if that was not recorded.
ALTER TABLE digests ADD COLUMN item_lines INTEGER; -- How many its new items came to, under the rules of that day.
