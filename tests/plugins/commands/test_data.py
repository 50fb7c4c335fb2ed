import re


def test_list_tells_what_is_still_to_download(il_nlg, tmp_path):
    listing = il_nlg("data", "list", env={"IL_NLG_DATA": str(tmp_path)}).stdout
    assert re.search(r"^demo +ready", listing, re.MULTILINE)
    assert re.search(r"^sf-hotel +to download .*Wen et al", listing, re.MULTILINE)


def test_get_prints_where_the_files_are(il_nlg, real_data):
    assert il_nlg("data", "get", "bagel").stdout == f"{real_data}/bagel/ACL10-inform-training.txt\n"


def test_get_without_a_network_says_what_to_put_where(il_nlg, tmp_path):
    offline = {"IL_NLG_DATA": str(tmp_path), "IL_NLG_MIRROR": "offline:"}
    error = il_nlg("data", "get", "e2e", status=2, env=offline).stderr
    assert f"put that file at {tmp_path}/e2e/trainset.csv" in error


def test_inspect_shows_kinds_alignments_lacking_values_and_overlap(il_nlg, tmp_path):
    rows = [
        f"go(to=Port{n};bar=yes;fare=f1),A cheap boat to Port{n} with a bar." for n in range(20)
    ]
    rows.append("go(to=Ayr;bar=no;fare=f1),A [red]cheap[/red] boat with no bar.")
    (tmp_path / "train.csv").write_text("\n".join(["mr,text", *rows]))
    tests = [rows[0], "go(to=Rye;bar=yes;fare=f1),To Rye.", "go(to=Rye),To Rye.", "go(to=Ayr),Ayr."]
    (tmp_path / "test.csv").write_text("\n".join(["mr,text", *tests]))
    shown = re.sub(" +", " ", il_nlg("data", "inspect", tmp_path).stdout)
    for line in ("test 4 4 25% 2 50%", "go 21", "bar yes/no", "fare constant f1", "to verbatim"):
        assert f"\n{line}" in shown
    assert re.search(r"go .*\[bar[^\]]*bar", shown)
    assert "train.csv:22: no to 'Ayr' in 'A [red]cheap[/red] boat with no bar.'" in shown


def test_inspect_shows_rows_of_another_task(il_nlg, tmp_path):
    (file := tmp_path / "a.conllu").write_text("1\tBoats\t_\tNOUN\n2\tsail\t_\tVERB\n")
    assert "Boats sail\n    NOUN VERB" in il_nlg("data", "inspect", file).stdout
