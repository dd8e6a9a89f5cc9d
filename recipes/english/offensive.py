"""Slurs and profanity. No line that holds one is trained on, so the model never learns them.

Plain words for the body and its needs are not here: a person in care has to be able to say them.
"""

import regex

_ANYWHERE_IN_A_WORD = """
    f+u+c+k fuk fck fcuk phuck s+h+i+t(?!ake) b+i+t+c+h biatch cunt(?!horpe) nigg(?!l) fagg
    asshole arsehole asshat asswipe dickhead douche whore slut bollock goddam cocksuck
    (?<!s)wank jizz blowjob handjob dildo
"""
_WHOLE_WORDS = """
    ass+(es)? arse[ds]? (bad|dumb|jack|smart|kick|fat|half|lard)ass(es|ed|ery)? assed
    bastards? bugger(s|ed)? cocks? crap(s|py|pier|piest|ped|ping|per|load|shoot)? bullcrap
    cum(s|ming)? dam+n+(ed|it|edest)? dammit dicks? dickish pricks? piss\\w* puss(y|ies)
    tits? titt(y|ies) boob(s|ies)? boners? twats? tossers? skank\\w* hoes? thots? milfs? cucks?
    wtf stfu gtfo lmf?ao+ omfg ffs af mofos? fml fkn fking effing frigging? porn(o|os|hub)?
    fags? dykes? homos? lesbos? trann(y|ies) shemales? poofs? poofters? sodomites?
    (re|lib|trump)tard(s|ed)? tards? spaz+ spastics? cripples? midgets? mongoloids?
    chinks? chinam[ae]n gooks? japs? kikes? yids? spics? wetbacks? beaners? wops? dagoe?s?
    coons? dark(y|ie|ies|ey|eys) negro(es|s)? negress mulattoe?s? sambos? pickaninn(y|ies)
    pakis? (rag|towel)heads? redskins? squaws? injuns? krauts? honk(y|ies) polacks?
    gyps(y|ies) gypped coolies? kaffirs? wogs?
"""
_MASKED = r"\p{L}\*+\p{L}|\b\p{L}\*\*"

OFFENSIVE = regex.compile(
    rf"{'|'.join(_ANYWHERE_IN_A_WORD.split())}|\b(?:{'|'.join(_WHOLE_WORDS.split())})\b|{_MASKED}",
    regex.IGNORECASE,
)

# Milder, or harmless in some uses. These stay in the text, and are only never suggested.
_CRUDE = """
    turds? frick\\w* freakin friggin illegals buttholes? bimbos? horny kinky hookers? pervs?
    scumbags? schmucks? shag(s|ged|ging)? sod(s|ding)? slags? smut(ty)? milf\\w* nudes hentai
    incels? queers fagots? sissy sissies pansies redneck(s)? hillbill(y|ies) cretins? imbeciles?
    morons? moronic eskimos? orientals? coloreds? wench(es)? harlots? sumbitch jerkoffs?
    abos? gimps? gringos? knobheads? bich clit jewify tardo assholy buttheads? negritos? negroids?
    circlejerk\\w* fap(s|ped|ping)? fuct gangbang\\w* libturds? precum pedos? schizos? underboobs?
    woggy shiz bs mf tf fu slagging cinderwench lowcock nutso
"""
CRUDE = regex.compile("|".join(_CRUDE.split()))
