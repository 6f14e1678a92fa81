"""The platforms that Ansible tells apart. A test holds the families against its own table."""

_FAMILIES = {
    "Debian": """Debian, Ubuntu, Raspbian, Neon, KDE neon, Linux Mint, SteamOS, Devuan, Kali,
        Cumulus Linux, Pop!_OS, Parrot, Pardus GNU/Linux, Uos, Deepin, OSMC,
        Linux Mint Debian Edition""",
    "RedHat": """RedHat, Rocky, AlmaLinux, CentOS, Fedora, Amazon, OracleLinux, RHEL, Scientific,
        SLC, Ascendos, CloudLinux, PSBM, OVS, OEL, Amzn, Virtuozzo, XenServer, Alibaba, EulerOS,
        openEuler, TencentOS, EuroLinux, Kylin Linux Advanced Server, MIRACLE""",
    "Suse": """SLES, SuSE, SLED, openSUSE, openSUSE Leap, openSUSE Tumbleweed, openSUSE MicroOS,
        SLES_SAP, SUSE_LINUX, ALP-Dolomite, SL-Micro""",
    "Archlinux": "Archlinux, Antergos, Manjaro",
    "Alpine": "Alpine",
    "Gentoo": "Gentoo, Funtoo",
    "Darwin": "MacOSX",
    "FreeBSD": "FreeBSD, TrueOS",
    "OpenBSD": "OpenBSD",
    "NetBSD": "NetBSD",
    "Solaris": "Solaris, Nexenta, OmniOS, OpenIndiana, SmartOS",
    "AIX": "AIX",
    # Its distribution is the name of an edition.
    "Windows": "",
}
# By family, the most used first.
DISTRIBUTIONS = {
    family: tuple(name.strip() for name in names.split(",")) for family, names in _FAMILIES.items()
}
# What a project that says nothing of platforms is most likely run on.
COMMON = {"Debian": ("Debian", "Ubuntu"), "RedHat": ("RedHat", "Rocky", "AlmaLinux", "CentOS")}
SYSTEMS = {
    **dict.fromkeys(("Debian", "RedHat", "Suse", "Archlinux", "Alpine", "Gentoo"), "Linux"),
    **{family: family for family in ("Darwin", "FreeBSD", "OpenBSD", "NetBSD", "AIX")},
    "Solaris": "SunOS",
    "Windows": "Win32NT",
}
PACKAGE_MANAGERS = {
    "Debian": ("apt",),
    "RedHat": ("dnf", "yum"),
    "Suse": ("zypper",),
    "Archlinux": ("pacman",),
    "Alpine": ("apk",),
    "Gentoo": ("portage",),
}
# The family of each name that `galaxy_info.platforms` may hold, in lower case.
GALAXY_FAMILIES = {
    **{name.lower(): family for family, names in DISTRIBUTIONS.items() for name in names if name},
    **dict.fromkeys(("el", "amazon linux"), "RedHat"),
    "macos": "Darwin",
    "windows": "Windows",
}
# The modules that work on one family alone.
FAMILY_OF_MODULE = {
    **dict.fromkeys(("apt", "apt_key", "apt_repository", "deb822_repository", "debconf"), "Debian"),
    **dict.fromkeys(("dnf", "yum", "yum_repository"), "RedHat"),
    "zypper": "Suse",
    "pacman": "Archlinux",
    "apk": "Alpine",
}
