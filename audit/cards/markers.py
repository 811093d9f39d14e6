"""The words and signs with which cards claim an urgency. None of them says what a card deserves."""


def _patterns(table: str) -> list[str]:
    return table.split()


CRITICAL_SIGNS = "🚨🔥🔴"
WARNING_SIGNS = "⚠🟡❌"
OTHER_SIGNS = "✅✔☑🟢🟠🔵⚪ℹ❗❕‼🛑⛔🆘🚩🔔📢📣💥🟥🟨🟩"
"""Banners that claim nothing. They are stripped all the same, so that they cannot move a grade."""

CRITICAL_WORDS = _patterns(r"""
    critical crit urgent emergency disaster sev[-_\s]?[01] p[01]
    критично критическ(?:ий|ая|ое|и) критичн(?:ий|ый|а|ая) срочно экстренно авария тревога терміново аварія
    kritisch(?:er?)? dringend notfall cr[ií]tic[oa] urgente emerg[eê]n[cz]i?a critique urgence kritiek spoed
    krytyczn[eya] pilne kritik ac[iİ]l kritick[éýá] kritiskt? akut kritis darurat mendesak khẩn\scấp nghiêm\strọng
    紧急 严重 危急 緊急 嚴重 重大 至急 긴급 심각 치명적
    عاجل حرج طوارئ فوری بحرانی
    गंभीर अत्यावश्यक
""")
WARNING_WORDS = _patterns(r"""
    warning warn sev[-_\s]?2
    внимание предупреждение увага попередження warnung achtung advertencia aviso atenci[oó]n atenção
    avertissement attenzione avviso waarschuwing ostrzeżenie uwaga uyar[ıi] varování varning peringatan cảnh\sbáo
    警告 注意 경고 주의 चेतावनी
    تحذير هشدار
""")
ERROR_WORDS = _patterns("""
    error ошибка помилка fehler erreur erro errore fout błąd hata chyba lỗi 错误 錯誤 エラー 오류
    خطأ خطا
""")
"""These claim `warning` too, but may also open an ordinary sentence."""
OTHER_WORDS = _patterns(r"""
    alert alarm alerta alerte attention important notice info fyi incident fatal 告警 警报 アラート 알림
    (?:immediate\s)?(?:action|attention)\s(?:required|needed)
""")

SEVERITY_FIELDS = _patterns("""
    severity priority level urgency sev status state важность серьёзность серьезность приоритет уровень schweregrad
    priorität severidad gravedad prioridad severidade prioridade gravité sévérité priorité gravità
    严重性 严重程度 级别 等级 重要度 深刻度 심각도
""")
CRITICAL_LEVELS = _patterns("high page fatal высок(?:ая|ий) чрезвычайная hoch katastrophe alta haute 高 灾难")
WARNING_LEVELS = _patterns("average средн(?:яя|ий) durchschnitt media moyenne 一般严重")
OTHER_LEVELS = _patterns(r"""
    info information informational low medium minor major none notice not\sclassified p[2-5] sev[-_\s]?[3-5]
""")

FAILED_WORDS = _patterns(r"""
    fehlgeschlagen échoué échec falló ha\sfallado fallid[oa] falhou falha fallit[oa] mislukt başarısız gagal
    misslyckades selhal[ao]? nie\spowi(?:ódł|odł[ao]) не\sудал(?:ось|ась|ся) не\sвдалося сбой провален[ао]?
    thất\sbại 失败 失敗 실패
    فشل
""")
