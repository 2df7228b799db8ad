# Paste into Slack under Create New App > From a manifest. The steps are in docs/slack.md.
display_information:
  name: citedesk
  description: Answers from the help center, with sources.
features:
  app_home:
    home_tab_enabled: true
    messages_tab_enabled: true
    messages_tab_read_only_enabled: false
  bot_user:
    display_name: citedesk
    always_online: true
  shortcuts:
  - name: Answer this
    type: message
    callback_id: answer_this
    description: Let the bot answer this message
  - name: Approve as answer
    type: message
    callback_id: approve_answer
    description: Let the bot give this reply to others
  slash_commands:
  - command: /citedesk
    description: Ask the help center
    usage_hint: ask QUESTION | quiz TOPIC | help
    should_escape: false
oauth_config:
  scopes:
    bot:
    - app_mentions:read
    - channels:history
    - channels:read
    - chat:write
    - commands
    - files:read
    - files:write
    - groups:history
    - groups:read
    - im:history
    - im:read
    - mpim:history
    - mpim:read
    - reactions:write
    - usergroups:read
settings:
  event_subscriptions:
    bot_events:
    - app_home_opened
    - app_mention
    - message.channels
    - message.groups
    - message.im
    - message.mpim
  interactivity:
    is_enabled: true
  org_deploy_enabled: false
  socket_mode_enabled: true
  token_rotation_enabled: false
