import polars as pl
import pytest

from corpusal.text.splitting import split_paragraphs


@pytest.mark.parametrize(
    ("language", "sentences"),
    [
        ("de", "Beim 12. Versuch lief die Pumpe an. |Das war 1990. |Dann kam er."),
        ("en", "Use approx. 5 ml. |Then stop."),
        ("en", "it is late. |we go home."),
        ("es", "¿Vienes? preguntó. |No."),
        ("ru", "См. рис. 5 на стр. 7. |Там всё есть."),
        ("hi", "डॉ. शर्मा आज आए। |वे कल जाएँगे।"),
        ("ar", "جاء د. أحمد اليوم. |ثم ذهب."),
        ("ja", "彼は「もう帰る。明日また来る。」と言った。|私は笑った。"),
        ("en", "<b>Stop here. Do not go on.</b> Read [this. And that](a). |Then go."),
        ("en", "{n, plural, one {One is left. Hurry.} other {Some are left. Relax.}}"),
    ],
)
def test_a_sentence_is_not_cut_into_fragments(language, sentences):
    (found,) = split_paragraphs(pl.Series([sentences.replace("|", "")]), language).to_list()
    assert found == [sentence.strip() for sentence in sentences.split("|")]
