# The sentences of the skills that need no set-up. Lists are local, so none clashes with a user's.
language: en
skip_words: [please, can you, could you, would you, thanks, thank you]
intents:
  GetTime:
    data:
      - sentences:
          - what time is it [now]
          - (what's|what is|tell me) the [current] time [now]
          - do you (know|have) the time
          - "[the] time"
  GetDate:
    data:
      - sentences:
          - what (day|date) is it [today]
          - (what's|what is|tell me) (the|today's) date [today]
          - what (day|date) is today
          - "[the] date"
  StartTimer:
    ask:
      duration: For how long?
    data:
      - lists:
          duration: {wildcard: true}
        sentences:
          - "[(set|start) [a|the]] timer [for] {duration}"
          - (set|start) (a|an) {duration} timer
          - (set|start) (a|the) timer
          - (remind|wake) me in {duration}
  CancelTimer:
    data:
      - lists:
          duration: {wildcard: true}
        sentences:
          - (cancel|stop|delete|turn off) [all] [the|my] timer[s]
          - timer[s] off
          - (cancel|stop|delete) (the|my) {duration} timer
  TimerStatus:
    data:
      - sentences:
          - how (long|much time) is left [on (the|my) timer[s]]
          - check (the|my) timer[s]
  CallForHelp:
    data:
      - sentences:
          - help [me] [help [me]] [now]
          - i need [some] help [now]
          - (call for|get|get me) help
          - (somebody|someone) help [me]
          - "[it's an|this is an] emergency"
  SayPhrase:
    ask:
      phrase: What shall I say?
    data:
      - lists:
          phrase: {wildcard: true}
        sentences:
          - say [(my|the) [saved] phrase] {phrase}
  Repeat:
    data:
      - sentences:
          - repeat [that|it]
          - say [that|it] again
          - what did you say
          - pardon
  Stop:
    data:
      - sentences:
          - stop [it|that|ringing|the alarm]
          - cancel [that]
          - never mind
          - "[be] quiet"
