-- Moves with each transaction that changes the second copy in backups/ledger, which names it too.

ALTER TABLE private.project ADD COLUMN copy_version BIGINT DEFAULT 0;
