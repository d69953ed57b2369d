"""`list-wal OPTION... DESTINATION SERVER`: prints the WAL files in the folders that its input names.

barman has no program for it. This is a process of its own, so that the sidecar loads no cloud's library.
"""

import logging
import sys
from pathlib import PurePosixPath

from barman.clients.cloud_backup_list import parse_arguments
from barman.cloud import ALLOWED_COMPRESSIONS, CloudBackupCatalog
from barman.cloud_providers import get_cloud_interface


def main(*arguments: str) -> None:
    logging.getLogger().setLevel(logging.WARNING)  # as in barman's own programs
    config = parse_arguments(list(arguments))
    cloud = get_cloud_interface(config)
    root = CloudBackupCatalog(cloud, config.server_name).wal_prefix
    # Timeline histories are in the root.
    for folder in (root, *(f"{root}/{name}" for name in sys.stdin.read().split())):
        for key in map(PurePosixPath, cloud.list_bucket(f"{folder}/")):
            print(key.stem if key.suffix in ALLOWED_COMPRESSIONS else key.name)
