"""The server's end of MTProto 2.0 with an auth key that both ends already share."""

import os
import struct
import time
from hashlib import sha256
from zlib import crc32

from telethon import types
from telethon.crypto import AES, AESModeCTR
from telethon.extensions import BinaryReader
from telethon.network.mtprotostate import MTProtoState
from telethon.tl.core import GzipPacked, MessageContainer, RpcResult

VECTOR = 0x1CB5C415


class _Full:
    """The transport of a direct connection: length, number, payload, checksum."""

    def __init__(self, incoming, outgoing):
        self._incoming, self._outgoing = incoming, outgoing
        self._sent = 0

    def read(self):
        length = int.from_bytes(self._incoming.read(8)[:4], "little") - 8
        packet = self._incoming.read(max(length, 0))
        return packet[:-4] if len(packet) == length else b""

    def write(self, payload):
        packet = struct.pack("<ii", len(payload) + 12, self._sent) + payload
        self._sent += 1
        self._outgoing.write(packet + struct.pack("<I", crc32(packet)))


class _Obfuscated:
    """The transport of an MTProto proxy: length and padded payload, under a key that the first 64 bytes give."""

    def __init__(self, incoming, outgoing):
        self._incoming, self._outgoing = incoming, outgoing
        opening = incoming.read(64)
        self._in, self._out = (AESModeCTR(keys[:32], keys[32:]) for keys in (opening[8:56], opening[55:7:-1]))
        self._in.decrypt(opening)

    def read(self):
        length = int.from_bytes(self._in.decrypt(self._incoming.read(4)), "little")
        return self._in.decrypt(self._incoming.read(length))[: length - length % 4]

    def write(self, payload):
        self._outgoing.write(self._out.encrypt(struct.pack("<i", len(payload)) + payload))


class Wire:
    def __init__(self, incoming, outgoing, key):
        self._transport = (_Obfuscated if any(incoming.peek(8)[4:8]) else _Full)(incoming, outgoing)
        self._key = key
        self._session = b""
        self._sent = self._last_id = 0

    def requests(self):
        """Each request with its message id, until the client hangs up."""
        while packet := self._transport.read():
            if packet[:8] != struct.pack("<Q", self._key.key_id):
                self._transport.write(struct.pack("<i", -404))
                return
            plain = AES.decrypt_ige(packet[24:], *MTProtoState._calc_key(self._key.key, packet[8:24], True))
            self._session = plain[8:16]
            yield from _unpack(struct.unpack("<q", plain[16:24])[0], BinaryReader(plain[32:]).tgread_object())

    def answer(self, message_id, result):
        if isinstance(result, list):
            body = struct.pack("<Ii", VECTOR, len(result)) + b"".join(map(bytes, result))
        else:
            body = bytes(result)
        self.send(struct.pack("<Iq", RpcResult.CONSTRUCTOR_ID, message_id) + body)

    def send(self, body):
        self._last_id = max(self._last_id + 4, int(time.time()) << 32 | 1)
        plain = bytes(8) + self._session + struct.pack("<qii", self._last_id, 2 * self._sent + 1, len(body)) + body
        plain += os.urandom(-(len(plain) + 12) % 16 + 12)
        message_key = sha256(self._key.key[96:128] + plain).digest()[8:24]
        secret = AES.encrypt_ige(plain, *MTProtoState._calc_key(self._key.key, message_key, False))
        self._sent += 1
        self._transport.write(struct.pack("<Q", self._key.key_id) + message_key + secret)


def _unpack(message_id, content):
    if isinstance(content, MessageContainer):
        for inner in content.messages:
            yield from _unpack(inner.msg_id, inner.obj)
    elif isinstance(content, GzipPacked):
        yield from _unpack(message_id, BinaryReader(content.data).tgread_object())
    elif not isinstance(content, types.MsgsAck):
        while type(content).__name__.startswith(("Invoke", "InitConnection")):
            content = content.query
        yield message_id, content
