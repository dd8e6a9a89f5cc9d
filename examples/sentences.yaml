language: en
intents:
  SwitchLight:
    data:
      - sentences:
          - (turn|switch) {state} the {room} light[s]
          - (turn|switch) the {room} light[s] {state}
          - (turn|switch) {state} the light[s] [in the {room}]
    action:
      run: [echo, "{room}", "{state}"]
    reply: The {room} light is {state}.
  SetHeating:
    data:
      - sentences:
          - set the heating to {temperature} [degrees]
    ask:
      temperature: To how many degrees?
    reply: The heating is set to {temperature}.
  UnlockDoor:
    data:
      - sentences:
          - unlock the [front] door
    confirm: Shall I unlock the door?
    reply: The door is unlocked.
lists:
  state:
    values: [on, off]
  room:
    values:
      - kitchen
      - bedroom
      - in: (living|sitting) room
        out: lounge
  temperature:
    range: {from: 10, to: 30}
