"""The answers to sign-in requests: a code, a QR token, and a password checked by SRP."""

import os
import secrets
from hashlib import sha256

from telethon import password, types

from tests.telegram.reading import Refusal
from tests.telegram.world import date

API_ID, API_HASH = 12345, "0123456789abcdef0123456789abcdef"
PHONE, CODE = "+15550100123", "24680"

# Telethon spends minutes proving any prime safe but Telegram's own, which it holds as a constant.
_PRIME = bytes(
    next(c for c in password.check_prime_and_good.__code__.co_consts if isinstance(c, tuple) and len(c) > 99)
)
_P, _G = int.from_bytes(_PRIME), 3


class SigningIn:
    def __init__(self, server):
        self._server = server
        self._algorithm = types.PasswordKdfAlgoSHA256SHA256PBKDF2HMACSHA512iter100000SHA256ModPow(
            os.urandom(8), os.urandom(8), _G, _PRIME
        )
        self._secret = secrets.randbits(256)
        self._scanned = False

    def auth_SendCode(self, request):
        _check_application(request)
        if request.phone_number != PHONE.removeprefix("+"):
            raise Refusal("PHONE_NUMBER_INVALID")
        return self._server.sent_code

    def auth_SignIn(self, request):
        if isinstance(self._server.sent_code.type, types.auth.SentCodeTypeEmailCode):
            if request.phone_code or request.email_verification.code != CODE:
                raise Refusal("CODE_INVALID")
        elif request.phone_code != CODE:
            raise Refusal("PHONE_CODE_INVALID")
        return self._first_step_passed()

    def auth_ExportLoginToken(self, request):
        """The owner scans each code as soon as it is shown."""
        _check_application(request)
        if self._scanned:
            return types.auth.LoginTokenSuccess(self._first_step_passed())
        self._scanned = True
        if self._server.tells_of_scan:
            self._server.updates.append(types.UpdateShort(types.UpdateLoginToken(), date(self._server.world.now)))
        return types.auth.LoginToken(date(self._server.world.now + 30), os.urandom(30))

    def account_GetPassword(self, request):
        self._verifier = int.from_bytes(password.compute_digest(self._algorithm, self._server.password))
        multiplier = int.from_bytes(_hash(_PRIME, _padded(_G)))
        self._challenge = _padded((multiplier * self._verifier + pow(_G, self._secret, _P)) % _P)
        unused = (self._algorithm, types.SecurePasswordKdfAlgoUnknown(), b"")
        return types.account.Password(
            *unused, has_password=True, current_algo=self._algorithm, srp_B=self._challenge, srp_id=1
        )

    def auth_CheckPassword(self, request):
        offer, proof = request.password.A, request.password.M1
        scrambler = int.from_bytes(_hash(offer, self._challenge))
        shared = pow(int.from_bytes(offer) * pow(self._verifier, scrambler, _P), self._secret, _P)
        group = password.xor(_hash(_PRIME), _hash(_padded(_G)))
        salts = _hash(self._algorithm.salt1), _hash(self._algorithm.salt2)
        if proof != _hash(group, *salts, offer, self._challenge, _hash(_padded(shared))):
            raise Refusal("PASSWORD_HASH_INVALID")
        return self._authorize()

    def auth_LogOut(self, request):
        self._server.revoke()
        return types.auth.LoggedOut()

    def _first_step_passed(self):
        if self._server.password:
            raise Refusal("SESSION_PASSWORD_NEEDED")
        return self._authorize()

    def _authorize(self):
        self._server.user = self._server.world.owner
        return types.auth.Authorization(self._server.user)


def _check_application(request):
    if (request.api_id, request.api_hash) != (API_ID, API_HASH):
        raise Refusal("API_ID_INVALID")


def _hash(*parts):
    return sha256(b"".join(parts)).digest()


def _padded(number):
    return number.to_bytes(256)
