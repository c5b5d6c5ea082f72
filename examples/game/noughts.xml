<BODED>
  <INIT url="http://127.0.0.1:8642/" page="SignIn"/>
  <PAGE name="SignIn">
    <BODEDLET code="noughts.sign_in">
      <PARAM name="Player" value="ferry"/>
      <PARAM name="Secret" value="game-password"/>
    </BODEDLET>
    <FOREACH name="Game" xpath="//ul[@id='your-turn']/li/a">
      <EVENT xpath="." page="Board"/>
    </FOREACH>
  </PAGE>
  <PAGE name="Board">
    <VAR name="Name" xpath="//h1"/>
    <VAR name="Squares" xpath="//table[@id='board']/tr/td"/>
    <BODEDLET code="noughts.play"/>
    <VAR name="Result" xpath="//p[@id='result']"/>
    <BODEDLET code="BODEDlet.SaveIntoDB">
      <PARAM name="TableName" value="Moves"/>
      <PARAM name="Columns" value="Name, Move, Result"/>
    </BODEDLET>
  </PAGE>
</BODED>
