"""Scripted cards in which only a number decides, drawn afresh each epoch from the table in labelling.md."""

from random import Random
from typing import NamedTuple

from audit.model.cards import Grade
from training.corpus import Example


class Figure(NamedTuple):
    ranges: dict[Grade, tuple[float, float]]
    templates: list[str]
    """`n` is the figure and `rest` is 100 minus it. `part` and `others` are those percentages of `whole`."""


_USED = Figure(
    {"fyi": (5, 74), "watch": (80, 93), "act": (97, 100)},
    [
        "Disk usage on {host}: {n}%",
        "{mount} on {host} is {n}% full",
        "{host} {mount} {n}% used",
        "disk: {n}%",
        "Disk {mount} at {n}%",
        "{host}: {rest}% free on {mount}",
        "Free space on {mount}: {rest}%",
        "{host} storage: {part} GB of {whole} GB used",
        "{mount}: {part}G/{whole}G",
        "{host} has {others} GB left of {whole} GB",
        "Filesystem {mount} has {rest}% space left\ninstance = {host}",
        "host: {host}\nmetric: disk_used_percent\nvalue: {n}",
        "Inodes on {host}: {n}% in use",
        "The {service} volume has reached {n}% of its capacity.",
        "{service} has used {n}% of its monthly quota.",
        "API quota for {service}: {part} of {whole} calls used",
        "Budget for {service}: ${part} of ${whole} spent",
        "{rest}% of the {service} budget remains.",
        "CPU {low}%, RAM {low2}%, disk {n}%",
        "{host}\nDisk: {n}%\nCPU: {low}%\nMemory: {low2}%\nUptime: {whole} days",
        "Диск на {host} заполнен на {n}%",
        "На {host} свободно {rest}% диска",
        "Festplatte auf {host} zu {n} % belegt",
        "Disco de {host} al {n}%",
        "Le disque de {host} est plein à {n} %",
        "Uso de disco em {host}: {n}%",
        "{host} 磁盘使用率 {n}%",
        "{host} のディスク使用率は{n}%です",
    ],
)
_EXPIRY = Figure(
    {"fyi": (35, 365), "watch": (3, 25), "act": (0, 1)},
    [
        "Certificate for {domain} expires in {days} days",
        "TLS {domain}: {days} days left",
        "SSL: valid for {days} more days",
        "The domain {domain} expires in {days} days.",
        "The {service} API key runs out in {days} days.",
        "{domain} cert expiry: {days}d",
        "Site: {domain}\nHTTP: 200\nDays until the certificate expires: {days}",
        "Certificates\nwww: 1{low} days\n{service}: {days} days\nmail: {whole} days",
        "Сертификат {domain} истекает через {days} дн.",
        "Zertifikat für {domain} läuft in {days} Tagen ab",
        "El certificado de {domain} caduca en {days} días",
        "Le certificat de {domain} expire dans {days} jours",
        "{domain} 的证书将在 {days} 天后过期",
    ],
)
_EXPIRY_HOURS = Figure(
    {"act": (1, 23)},
    ["Certificate for {domain} expires in {days} hours", "{mount} on {host} will be full in {days} hours"],
)
_FAILING = Figure(
    {"fyi": (0, 0.4), "watch": (1, 8), "act": (22, 100)},
    [
        "{service} error rate: {n}%",
        "{n}% of requests to {service} are failing",
        "5xx on {domain}: {n}% over the last {low} minutes",
        "{service}: {part} of {whole} requests failed",
        "{service}: {others} of {whole} requests succeeded",
        "Success rate of {service} is {rest}%",
        "{service}\nrequests: {whole}\nerrors: {n}%\np95: {low2} ms",
        "{service}: {whole} requests in the last hour, {part} errors",
        "{service} handled {whole} calls today and {part} of them failed.",
        "{service}: sent {whole}, delivered {others}",
        "{n} % der Anfragen an {service} schlagen fehl",
        "{n} % des requêtes vers {service} échouent",
        "Доля ошибок {service}: {n}%",
        "Fehlerquote bei {service}: {n} %",
        "Tasa de errores de {service}: {n}%",
        "{service} 错误率 {n}%",
    ],
)
_BACKUP_HOURS = Figure(
    {"fyi": (1, 22), "watch": (27, 48), "act": (80, 400)},
    [
        "Last daily backup of {host}: {days} hours ago",
        "Newest nightly snapshot of {service} is {days}h old",
        "Последний ежедневный бэкап {host}: {days} ч назад",
    ],
)
_BACKUP_DAYS = Figure(
    {"watch": (2, 2), "act": (4, 60)},
    [
        "Last successful daily backup of {host}: {days} days ago",
        "The newest nightly {service} dump is {days} days old.",
        "Letzte tägliche Sicherung von {host}: vor {days} Tagen",
    ],
)
_FIGURES = [_USED, _EXPIRY, _EXPIRY_HOURS, _FAILING, _BACKUP_HOURS, _BACKUP_DAYS]


def scripted(count: int, random: Random) -> list[Example]:
    figures = random.choices(_FIGURES, [len(figure.templates) for figure in _FIGURES], k=count)
    return [_card(figure, random) for figure in figures]


def _card(figure: Figure, random: Random) -> Example:
    grade, (least, most) = random.choice(list(figure.ranges.items()))
    n = round(random.uniform(least, most), 2 if most < 1 else random.choice([0, 0, 1]))
    whole = random.choice([250, 480, 500, 930, 1000, 2000, 5000, 12400])
    part = round(whole * n / 100)
    body = random.choice(figure.templates).format(
        n=f"{n:g}",
        rest=f"{100 - n:g}",
        days=round(n),
        whole=whole,
        part=part,
        others=whole - part,
        low=random.randint(3, 40),
        low2=random.randint(20, 65),
        host=random.choice(["db", "web", "nas", "node", "vps", "worker", "pve"])
        + random.choice(["", "-1", "-02", "3"]),
        mount=random.choice(["/", "/var", "/data", "/srv", "/dev/sda1", "/var/lib/docker", "C:"]),
        service=random.choice(["checkout", "api", "search", "billing", "postgres", "gateway", "mail", "auth"]),
        domain=random.choice(["shop", "api", "www", "vpn", "git"]) + random.choice([".example.com", ".example.org"]),
    )
    return Example(body, grade)
