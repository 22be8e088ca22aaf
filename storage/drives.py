"""Recognising network and synced drives, where SQLite's locking is not safe."""

import os
import re
import sys
from functools import lru_cache
from pathlib import Path, PurePath

import psutil

_NETWORK = re.compile(
    r"nfs\d?|cifs|smb\w*|afpfs|afs|ncpfs|coda|9p|(web)?dav(fs2?)?|ceph(fs|-fuse)?|glusterfs|lustre|gpfs|beegfs|panfs"
    r"|sshfs|curlftpfs|gvfsd-fuse|rclone|s3fs|gcsfuse|goofys|blobfuse2?|mountpoint-s3|vboxsf|vmhgfs(-fuse)?|prl_fs"
    r"|google-drive-ocamlfuse|onedriver"
)
# Whole folder names, as each program makes them: "OneDrive - Leeds" is synced, and "Box plots" is not.
_SYNCED = {
    "Dropbox": r"dropbox( \(.+\))?|.+ dropbox",
    "OneDrive": r"onedrive( ?- ?.+)?",
    "iCloud": r"icloud ?drive|mobile documents|com~apple~clouddocs",
    "Google Drive": r"google ?drive(-.+)?|my drive( \(.+\))?|shared drives",
    "Box": r"box( sync| drive|-box)?",
    "Nextcloud": r"nextcloud\d*(-.+@.+)?",
    "ownCloud": r"owncloud\d*",
    "pCloud": r"pcloud ?drive",
    "Proton Drive": r"proton ?drive(-.+)?",
    "Seafile": r"seafile|seadrive(_root)?",
    "Synology Drive": r"synology ?drive(-.+)?",
    "MEGA": r"megasync",
}
# What they leave at the top of a synced folder, whatever its name. ".dropbox" in a home folder is only settings.
_MARKERS = {".dropbox.cache": "Dropbox", ".stfolder": "Syncthing", ".nextcloudsync.log": "Nextcloud"}


@lru_cache(maxsize=64)
def risk(folder: PurePath) -> str | None:
    """Where the folder is, in words, if that is no place for a project."""
    if service := _service(folder):
        return f"in a folder that {service} syncs"
    return "on a network drive" if _on_network(folder) else None


def warning(project: Path) -> str | None:
    place = risk(project.parent)
    return place and (
        f"{project} is {place}, where a project can be damaged or lose decisions. Back it up, and restore the "
        "backup to a folder on this computer's own disk. Backups are safe to keep on any drive."
    )


def _service(folder: PurePath) -> str | None:
    for part in folder.parts:
        for service, pattern in _SYNCED.items():
            if re.fullmatch(pattern, part, re.IGNORECASE):
                return service
    if ("Library", "CloudStorage") in zip(folder.parts, folder.parts[1:], strict=False):
        return "a cloud service"
    for variable in ("OneDrive", "OneDriveCommercial", "OneDriveConsumer"):
        if os.environ.get(variable) and folder.is_relative_to(os.environ[variable]):
            return "OneDrive"
    for parent in (folder, *folder.parents):
        for marker, service in _MARKERS.items():
            if os.path.exists(parent / marker):
                return service
    if sys.platform == "darwin":  # "Desktop & Documents" keeps their usual paths
        for name in ("Desktop", "Documents"):
            in_cloud = Path.home() / "Library/Mobile Documents/com~apple~CloudDocs" / name
            if folder.is_relative_to(Path.home() / name) and os.path.exists(in_cloud):
                return "iCloud"
    return None


def _on_network(folder: PurePath) -> bool:
    if folder.drive.startswith("\\\\") and not folder.drive.endswith(":"):  # \\server\share, but not \\?\C:
        return True
    try:
        mounts = [each for each in psutil.disk_partitions(all=True) if folder.is_relative_to(each.mountpoint)]
    except (OSError, psutil.Error):
        return False
    if not mounts:
        return False
    # The deepest; of several at one place, the last, which covers the others.
    mount = max(reversed(mounts), key=lambda each: len(each.mountpoint))
    kind = mount.fstype.lower().removeprefix("fuse.")
    remote_fuse = "fuse" in kind and ":" in mount.device  # macFUSE does not say which program is behind it
    return bool(_NETWORK.fullmatch(kind)) or remote_fuse or "remote" in mount.opts.split(",")
